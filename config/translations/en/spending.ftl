usage_by_person = Today, by person
raise_button = Raise it for today
budget_raised = Raised: there is one more day's budget for today. Tomorrow the usual one holds again.
budget_not_raised = Nothing has changed: that button has been used already, or its day is over.
