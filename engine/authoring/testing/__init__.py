"""`hedgerow test`: test blocks, tables of cases, and coverage."""
