"""Cat & Mouse in the window: its board, evaluation games, and playing the cat."""
