-- The rows with no chat hold the sum of all chats, so that a total does not read every one.
INSERT INTO usage (day, chat, model, cause, calls, input, cached, output, cost)
SELECT day, '', model, cause, sum(calls), sum(input), sum(cached), sum(output), sum(cost)
FROM usage GROUP BY day, model, cause;
