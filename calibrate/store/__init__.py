"""What is kept between commands: runs, caches and decisions."""
