### Model-translated from the English.

why_delivered = 回答はプラットフォームに届いています。
why_sending = 回答はプラットフォームの受け付けを待っています。
why_undelivered = 回答は届きませんでした：{ $why }
why_not_addressed = ここで私が反応するメンション、返信、名前、絵文字が含まれていません（requireMention、wakeOn、mentionPatterns）。
why_wake_on = その呼びかけ方は wakeOn に含まれていません。
why_bot = ほかのボットが書いたものです（allowBots、limits.botRounds）。
why_only_context = リアクションや、対応済みのメッセージの編集は、文脈として扱うだけです。
why_queued = 処理中か、順番を待っています。
why_parked = どのモデルにもつながらず、試し続けています（limits.parkedMinutes）。
why_awaiting_approval = オーナーの承認を待っています。
why_access_withdrawn = 待っている間にアクセスが取り消されました。
why_held_back = モデルが NO_REPLY または HEARTBEAT_OK で沈黙を選びました。
why_stopped = /stop、/new、/forget のいずれかで終了しました。
why_command = コマンドとして実行されました。
why_private_mark = （非公開）
why_private = 詳細は、このエージェントの持ち主だけのものです。
why_set_aside = これで3回クラッシュしました。
nothing_heard = ここのメッセージの記録はありません。プラットフォームから届かなかった場合は、`pinchbot doctor` で理由がわかります。

why_outcome = { $outcome ->
        [delivered] 配信済み
        [sending] 送信中
        [waiting] 待機中
        [not_allowed] 未許可
        [not_addressed] 呼びかけなし
        [over_limit] 上限超過
        [over_budget] 予算超過
        [command] コマンド
        [held_back] 応答なし
        [stopped] 停止
        [failed] 失敗
        [set_aside] 保留
       *[other] { $outcome }
    }
why_own_work = これは自動で行った作業で、返答を待っている人はいません。
