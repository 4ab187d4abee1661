"""Where the splices of a recording lie. Positions are samples at the front end's rate."""
