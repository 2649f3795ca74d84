<?php
// An HMAC-signed form post. FLAW selects a mistake: "prefix" or "nul".

function refuse(): never
{
    http_response_code(403);
    exit;
}

[$text, $nonce, $given] = [$_POST['text'] ?? null, $_POST['once'] ?? null, $_POST['sig'] ?? null];
if (!is_string($text) || !is_string($nonce) || !is_string($given) || !preg_match('/\A[\w-]{1,128}\z/', $nonce)) {
    refuse();
}

$flaw = getenv('FLAW');
$signed = $flaw === 'nul' ? explode("\0", $text)[0] : $text;
$expected = hash_hmac('sha256', "$nonce|$signed", getenv('MESSAGE_KEY'));
if ($flaw === 'prefix' ? strncmp($expected, $given, strlen($given)) !== 0 : !hash_equals($expected, $given)) {
    refuse();
}

// Mode x fails if the file is there, so a nonce works once even in a race.
if (!@fopen(getenv('STATE_DIR') . '/' . bin2hex(hash('sha256', $nonce, true)), 'x')) {
    refuse();
}
echo 'ok';
