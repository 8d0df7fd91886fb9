"""The web page and the HTTP endpoint. `inpaint.ui.page.serve` starts them."""
