"""Simulators, each with its scripted demonstrator. They know nothing of competitions."""
