"""What an agent is told about a prompt or a file. A hook may import all but `stored`, so the rest stays light."""
