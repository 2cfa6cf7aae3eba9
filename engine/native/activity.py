"""Lets the window say why it is waiting, without importing the compiler."""

import threading

compiling = threading.Event()
