"""What all HTTP calls share: connections, guards, bodies and replies."""
