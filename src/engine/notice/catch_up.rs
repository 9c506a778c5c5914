//! What `/catchup` says besides its summary.

notices! {
    area = "catch_up";

    catch_up_usage();
    nothing_new();
    at_most_a_week();
    messages_left_out(count: usize, all: usize);
    rooms_left_out(count: usize);
}
