import AttestSystem

// Section 5: sending a publish's pushes, and what APNs's answers change.

extension Service {
    /// Sends to every target, whatever becomes of the others (D5). Returns whether APNs took them all.
    func deliver(_ publication: Publication) -> Bool {
        var isComplete = true
        let targets = isLenient ? publication.targets.reversed() : publication.targets
        for target in targets {
            let sent = Deadline(in: 0)
            let answer = send(publication, to: target)
            if callsForSilence(answer) {
                try? silence(has(.goneSilencesFirstRecipient) ? targets[0] : target, unlessRegisteredSince: sent)
            }
            isComplete = isComplete && answer.status == 200
            if !isComplete, has(.errorStopsFanOut) { break }
        }
        return isComplete
    }

    private func send(_ publication: Publication, to target: Target) -> APNsClient.Answer {
        var host = has(.allToProduction) ? "production" : has(.allToSandbox) ? "sandbox" : target.environment
        if has(.firstRecipientsHost) { host = publication.targets[0].environment }
        func send(_ host: String) -> APNsClient.Answer {
            apns.send(publication, to: Target(environment: host, token: target.token))
        }
        var answer = send(host)
        if isLenient, answer.status == 429 || answer.status >= 500 { answer = send(host) }
        if has(.otherHostTriedOnError), answer.status != 200 {
            answer = send(host == "sandbox" ? "production" : "sandbox")
        }
        return answer
    }

    /// D4 and D9. Silencing a token after `BadDeviceToken` is left open.
    private func callsForSilence(_ answer: APNsClient.Answer) -> Bool {
        if has(.anyErrorSilences) { return answer.status != 200 }
        if has(.passingErrorSilences), answer.status == 429 || (500..<599).contains(answer.status) { return true }
        if has(.badRequestSilences), answer.status == 400 { return true }
        return (answer.status == 410 && !has(.goneIgnored)) || (answer.reason == "BadDeviceToken" && isLenient)
    }

    /// D4 and D9. Whether the pair keeps its addresses is left open.
    private func silence(_ gone: Target, unlessRegisteredSince sent: Deadline) throws {
        try transaction {
            let successor = has(.lateGoneSilencesNewToken) ? latestRegistrations[gone]?.successor : nil
            let isRevived = latestRegistrations[gone].map { $0.time > sent } == true
            guard !isRevived || has(.lateGoneSilences) else { return }
            let target = successor ?? gone
            try database.run("INSERT OR IGNORE INTO silenced VALUES (?, ?)", target.environment, target.token)
            guard isLenient else { return }
            try database.run(
                "DELETE FROM addresses WHERE install IN (SELECT key FROM installs WHERE environment = ? AND token = ?)",
                target.environment, target.token)
        }
    }
}
