"""Fine-mapping of files and of stored traits."""
