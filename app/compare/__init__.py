"""The Compare screen: two boards in lockstep, above the curves of many seeds."""
