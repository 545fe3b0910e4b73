"""What is remembered: entries, skills, standing instructions and the profile."""
