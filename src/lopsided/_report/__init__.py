"""Results as text, pictures and pages. matplotlib and Jinja load only when something is drawn."""
