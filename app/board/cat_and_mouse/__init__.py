"""The picture of Cat & Mouse."""
