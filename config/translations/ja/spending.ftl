### Model-translated from the English.

usage_by_person = 今日（人別）
raise_button = 今日の分を増やす
budget_raised = 増やしました：今日は 1 日分の予算が追加されます。明日は通常の予算に戻ります。
budget_not_raised = 変更はありません：このボタンは使用済みか、その日が過ぎています。
