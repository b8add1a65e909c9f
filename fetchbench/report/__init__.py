"""What grading gave, for people and for other programs. Pure, like grading."""
