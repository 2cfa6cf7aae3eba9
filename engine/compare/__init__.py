"""Many seeds of several set-ups on one world, on all cores.

`experiment` says what to run and `results` what came of it. `pool.compare` runs it.
"""
