"""The verdict, the figures and the charts."""
