"""Small models that run on this computer. The heavy libraries are imported only by `worker`, in a child process."""
