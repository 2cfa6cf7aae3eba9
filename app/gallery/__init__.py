"""The gallery: lessons and worlds as pictures, in the order of a course."""
