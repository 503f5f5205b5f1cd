from ruleproof.engines.sample.settings import quiet_settings as quiet_settings  # TRANSITIONAL
