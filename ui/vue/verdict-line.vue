<template>
  <p class="verdict" data-test="verdict">
    {{ who }} {{ mind.deed }}{{ how ? ` (${how})` : "" }}:
    <strong :class="mind.outcome > 2 ? 'bad' : mind.outcome ? 'poor' : 'good'">{{ mind.outcome ? "✗" : "✓" }} {{ mind.verdict }}</strong
    >, reward {{ mind.reward > 0 ? "+" : "" }}{{ mind.reward.toFixed(2) }}
  </p>
</template>

<script>
module.exports = { props: ["mind", "who", "how"] };
</script>
