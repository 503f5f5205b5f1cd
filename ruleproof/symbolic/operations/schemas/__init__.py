"""What attrs and pydantic do when an object is made or a field is assigned."""
