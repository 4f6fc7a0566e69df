"""How an answer changes the desk. Reports go to the model, so they are not translated."""
