"""A teacher's jobs: handing out lessons and homework, marking, and verifying notebooks."""
