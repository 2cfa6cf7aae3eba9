"""Where the estimates live. A value function reads Q, moves it, saves it, and samples it for a picture."""
