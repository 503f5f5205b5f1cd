"""The language server: verdicts, lenses and the navigation of VDM-SL, for any editor that speaks LSP."""
