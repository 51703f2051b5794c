"""Journals, a file for each format. `recognition.py` says how one is added."""
