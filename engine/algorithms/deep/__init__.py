"""The parts of DQN: its replay memory, its optimiser, and one step of learning."""
