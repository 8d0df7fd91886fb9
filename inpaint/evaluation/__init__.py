"""The papers' tables and a contact sheet, for any folder of photos."""
