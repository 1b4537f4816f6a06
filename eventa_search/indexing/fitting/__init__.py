"""What a build fits without labels."""
