<!-- A move, with the state that earned its verdict, and what it did to the Q-table. -->
<template>
  <section class="card moment" :class="{ earlier: frame.back }" data-test="move">
    <div class="card-head">
      <h2>{{ frame.back ? "The move made there" : "Last move" }}</h2>
      <button class="small" :disabled="busy || frame.back >= frame.kept" @click="$emit('look', frame.back + 1)">Step back</button>
    </div>
    <template v-if="move">
      <div class="beside">
        <crossing-view v-if="move.crossing" :crossing="move.crossing"></crossing-view>
        <div class="grow">
          <p class="muted" data-test="then">{{ move.words }}</p>
          <p data-test="verdict">
            {{ move.deed }}:
            <template v-if="move.verdict"><strong :class="move.tone">{{ move.verdict }}</strong>,</template>
            {{ move.reward }}
          </p>
        </div>
      </div>
      <div class="update" data-test="update">
        <p :class="{ muted: !move.update.terms }">{{ move.update.words }}</p>
        <p v-if="move.update.terms" class="formula">
          <span v-for="([text, label], index) in move.update.terms" :key="index"><b>{{ text }}</b><small>{{ label }}</small></span>
        </p>
      </div>
    </template>
    <p v-else class="muted">None yet.</p>
  </section>
</template>

<script>
module.exports = {
  props: ["frame", "busy"],
  computed: {
    move() {
      return this.frame.move;
    },
  },
};
</script>
