"""Cat & Mouse in the window: its scene, the exam, and playing the cat."""
