"""Read what people type or save: tables, settings, dates, stations and labels."""
