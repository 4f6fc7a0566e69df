"""The process for work that an answer or a setting could make endless."""
