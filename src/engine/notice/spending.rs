//! Who has used how much, and raising a budget.

notices! {
    area = "spending";

    usage_by_person();
    raise_button();
    budget_raised();
    budget_not_raised();
}
