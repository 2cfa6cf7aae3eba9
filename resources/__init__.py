"""Data that ships with qboard: worlds, lessons, translations, the font and the art."""

from pathlib import Path

ROOT = Path(__file__).parent
