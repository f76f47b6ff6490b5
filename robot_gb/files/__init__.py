"""Users' text, tables and YAML in, and whole files out."""
