<template>
  <section class="card learning">
    <div class="card-head">
      <h2>Learning <small>{{ learning.remark }}</small></h2>
      <div v-if="learning.grades" class="grades" data-test="grades">
        <span v-for="test in learning.grades" :key="test.label">
          <span v-if="test.label" class="muted">{{ test.label }}:</span>
          <span v-for="mark in test.marks" :key="mark.name" :title="mark.detail">{{ mark.name }} <strong :class="mark.tone">{{ mark.letter }}</strong> </span>
        </span>
        <span v-if="!learning.grades.length" class="muted">{{ learning.noGrades }}</span>
      </div>
      <button v-if="learning.canTestAgain" class="small" title="With a new seed. The run keeps its own grades." @click="$emit('test')">Test again</button>
    </div>
    <div class="charts">
      <line-chart v-for="chart in learning.charts" :key="chart.title" v-bind="chart" :x="learning.x" :dark="dark"></line-chart>
    </div>
    <div v-if="keyed.length" class="legend lines">
      <span v-for="line in keyed" :key="line.name">
        <svg viewBox="0 -1 16 2"><path d="M0 0h16" :stroke="line.colour === 'ink' ? 'var(--ink)' : line.colour" stroke-width="2" :stroke-dasharray="line.dashes.join(' ')"></path></svg>
        {{ line.name }}
      </span>
    </div>
  </section>
</template>

<script>
module.exports = {
  props: ["learning", "dark"],
  computed: {
    // The lines that share a chart.
    keyed() {
      return this.learning.charts.flatMap(({ lines }) => (lines.length > 1 ? lines : []));
    },
  },
};
</script>
