"""A lesson, or a stretch of a run, as one web page. Its HTML, CSS and JavaScript are in resources/web."""
