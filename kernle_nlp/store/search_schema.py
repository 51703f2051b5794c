"""What format 2 changes in the tables that only recall reads."""

FORMAT_2 = ""
