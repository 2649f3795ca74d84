import AttestMint
import AttestRunner
import AttestScenario

extension Catalogue {
    static let messages: [Check] = [
        Check(
            "message/tail-after-nul", .m1, for: .macOverOtherValues, "The MAC covers what follows a NUL.",
            detects: .macStopsAtNul,
            vector: "mac-invalid"
        ) {
            Message().refused(
                eachOf: [Edit.cut(5), .flip(-1)].map { [.set(.text, "hello\0tail"), .macOver(.text, $0)] })
        },
        Check(
            "message/tail-after-non-ascii", .m1, for: .macOverOtherValues,
            "The MAC covers non-ASCII text, and what follows it.",
            detects: .macOverAsciiOnly, vector: "mac-invalid"
        ) {
            Message().refused(
                eachOf: [Edit.cut(3), .text("caf tail"), .text("caf? tail"), .text("caf?? tail"), .flip(-1)].map {
                    [.set(.text, "café tail"), .macOver(.text, $0)]
                })
        },
        Check(
            "message/bar-in-nonce", .m1, for: .separatorInNonce,
            "A nonce with | in it, which moves the boundary of the signed text, is refused.",
            detects: .messageNonceMayHoldBar, vector: "malformed-identifier"
        ) {
            Message("hello", .nonce("{n}|more")).refused()
        },
        Check(
            "message/leaked-key", .m1, for: .leakedMessageKey, "A key that an old build shipped opens nothing.",
            detects: .leakedKeyAccepted
        ) {
            Message("hello", .set(.key, "{leaked-key}")).refused()
        }.needing(.leakedKey),
        Check(
            "message/reserved-characters", .m2, "A message with &, +, %, = and spaces is accepted.",
            detects: .messageDecodedTwice, .messageTrimmed, vector: "valid"
        ) {
            for text in ["a&b=c+d e", "100%25 %41", "50% a|b#c?", " padded "] { Message(text).accepted() }
        },
        Check(
            "message/non-ascii", .m2, "A message with non-ASCII text is accepted.", detects: .printableAsciiOnly,
            vector: "valid"
        ) {
            Message("cafe\u{301} café 日本語 😀").accepted()
        },
        Check(
            "message/nul", .m2, "A message with NUL or a line end in it is accepted.", detects: .printableAsciiOnly,
            vector: "valid"
        ) {
            for text in ["before\0after", "two\r\nlines"] { Message(text).accepted() }
        },
        Check(
            "message/sizes", .m2, "Messages of 1,000 bytes and of none are accepted.", detects: .messageCappedAt255,
            .falsyMessageRefused,
            vector: "valid"
        ) {
            for text in ["{x*1000}", "{é*500}", "0", ""] { Message(text).accepted() }
        },
    ]
}
