"""Many calls for one answer: tools and their loop, desk rounds, memory and chains."""
