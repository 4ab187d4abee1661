"""The same jobs done with other libraries. Each script runs in an environment of its own."""
