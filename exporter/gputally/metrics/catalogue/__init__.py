"""Every metric, declared once. Exposition and the reference both come from here."""
