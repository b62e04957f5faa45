"""Running a case by joining what it lists with the facts, with no plan, in time that follows the case."""
