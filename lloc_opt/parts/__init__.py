"""Long proofs: independent parts that are kept in a folder, resumed, and joined into one certificate."""
