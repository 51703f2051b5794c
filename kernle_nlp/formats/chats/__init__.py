"""Chats and transcripts, a file for each format. `recognition.py` says how one is added."""
