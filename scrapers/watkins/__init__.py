"""The Watkins Marine Mammal Sound Database and its mirrors."""
