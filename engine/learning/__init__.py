"""The one loop, and the learner that owns what it works on."""
