"""The Edit screen, and walls that come and go under a learner."""
