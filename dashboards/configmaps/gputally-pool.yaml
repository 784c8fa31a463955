apiVersion: v1
kind: ConfigMap
metadata:
  name: gputally-pool-dashboard
  labels:
    app.kubernetes.io/name: gputally
    grafana_dashboard: '1'
data:
  gputally-pool.json: |
    {
     "annotations": {
      "list": []
     },
     "description": "Is it ready, full or fragmented?",
     "editable": false,
     "graphTooltip": 1,
     "links": [
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Fleet",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-fleet?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Queues",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}"
      },
      {
       "asDropdown": false,
       "icon": "dashboard",
       "includeVars": false,
       "keepTime": true,
       "tags": [],
       "targetBlank": false,
       "title": "Health",
       "tooltip": "",
       "type": "link",
       "url": "/d/gputally-health?${datasource:queryparam}&${cluster:queryparam}&${pool:queryparam}"
      }
     ],
     "panels": [
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 0
       },
       "id": 1,
       "panels": [],
       "title": "Is it ready, full or fragmented?",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The conditions below say why.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "fixedColor": "text",
          "mode": "fixed"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "ready"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#009E73",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "preparing"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "degraded"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 4,
        "w": 6,
        "x": 0,
        "y": 1
       },
       "id": 2,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "name"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "max by (cluster, status) (cluster:gputally_pool_status:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} == 1)",
         "format": "time_series",
         "instant": true,
         "legendFormat": "{{status}}",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Status",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Its physical cards.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 6,
        "y": 1
       },
       "id": 3,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "GPUs",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "GPUs",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Unallocated, and ready to be given out.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#56B4E9",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 9,
        "y": 1
       },
       "id": 4,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Free",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Free",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Unallocated where waiting work cannot fit, or outside every MIG instance.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "#CC79A7",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 12,
        "y": 1
       },
       "id": 5,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"stranded\"})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Stranded",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Stranded",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "The most that one pod could get now. Far below Free, the pool is fragmented.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 15,
        "y": 1
       },
       "id": 6,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_largest_fit_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Largest fit",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Largest fit",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Asked for by waiting workloads that could run here. One can count in several pools.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#E69F00",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 18,
        "y": 1
       },
       "id": 7,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_waiting_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Waiting GPUs",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Waiting GPUs",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Waiting GPU workloads that could run on it. One can count in several pools.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "thresholds"
         },
         "custom": {},
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           },
           {
            "color": "#E69F00",
            "value": 1e-06
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 4,
        "w": 3,
        "x": 21,
        "y": 1
       },
       "id": 8,
       "links": [],
       "options": {
        "colorMode": "value",
        "graphMode": "none",
        "justifyMode": "auto",
        "orientation": "auto",
        "reduceOptions": {
         "calcs": [
          "last"
         ],
         "fields": "",
         "values": false
        },
        "textMode": "auto"
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_waiting_workloads:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": true,
         "legendFormat": "Waiting workloads",
         "range": false,
         "refId": "A"
        }
       ],
       "title": "Waiting workloads",
       "transformations": [],
       "transparent": false,
       "type": "stat"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Its cards, by state.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 70,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "stepAfter",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "normal"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "A"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#009E73",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#E69F00",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "C"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#9AA0A6",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "D"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#D5381E",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "E"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#5C6370",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "F"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#CC79A7",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "G"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#56B4E9",
             "mode": "fixed"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 5
       },
       "id": 9,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"active\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "active",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"idle\"})) unless on (cluster) ((sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"}) > 0) unless on (cluster) (sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=~\"active|idle\"}) > 0)))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "idle",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unmeasured\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unmeasured",
         "range": true,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unhealthy\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unhealthy",
         "range": true,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"unavailable\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "unavailable",
         "range": true,
         "refId": "E"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"stranded\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "stranded",
         "range": true,
         "refId": "F"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "free",
         "range": true,
         "refId": "G"
        }
       ],
       "title": "The ledger",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Whether each holds. A gap is unknown. `gputally pools` names the nodes at fault.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "fixedColor": "text",
          "mode": "fixed"
         },
         "custom": {
          "fillOpacity": 70,
          "lineWidth": 0
         },
         "links": [],
         "mappings": [
          {
           "options": {
            "0": {
             "color": "#D5381E",
             "text": "no"
            },
            "1": {
             "color": "#009E73",
             "text": "yes"
            }
           },
           "type": "value"
          }
         ],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": []
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 12,
        "y": 5
       },
       "id": 10,
       "links": [],
       "options": {
        "alignValue": "left",
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "mergeValues": true,
        "rowHeight": 0.9,
        "showValue": "auto",
        "tooltip": {
         "mode": "single"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "min by (cluster, condition) (cluster:gputally_pool_condition:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "{{condition}}",
         "range": true,
         "refId": "A"
        }
       ],
       "title": "Conditions",
       "transformations": [],
       "transparent": false,
       "type": "state-timeline"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 13
       },
       "id": 11,
       "panels": [],
       "title": "Room",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Work that waits while cards are stranded, or free above the largest fit, is a sign of fragmentation.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "A"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#56B4E9",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "#CC79A7",
             "mode": "fixed"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "C"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "text",
             "mode": "fixed"
            }
           },
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         },
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "D"
          },
          "properties": [
           {
            "id": "color",
            "value": {
             "fixedColor": "purple",
             "mode": "fixed"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 14
       },
       "id": 12,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"free\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "free",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`, state=\"stranded\"})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "stranded",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_largest_fit_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "largest fit",
         "range": true,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_waiting_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "waiting",
         "range": true,
         "refId": "D"
        }
       ],
       "title": "Room against demand",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Measured compute use, in cards: two at 50% are one. With some unmeasured, a lower bound.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "C"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 12,
        "y": 14
       },
       "id": 13,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) unless on (cluster) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} unless cluster:gputally_pool_busy_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "busy",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "measured",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "all cards",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "Busy against measured",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "GPU memory of its nodes. What of that its pods have been given.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "bytes"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 0,
        "y": 22
       },
       "id": 14,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpu_memory_allocated_bytes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "allocated",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_gpu_memory_bytes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "all",
         "range": true,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster) (cluster:gputally_pool_memory_used_bytes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}) > 0 or (sum by (cluster) (cluster:gputally_pool_memory_used_bytes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})) unless on (cluster) (cluster:gputally_pool_measured_gpus:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`} unless cluster:gputally_pool_memory_used_bytes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}))",
         "format": "time_series",
         "instant": false,
         "legendFormat": "used",
         "range": true,
         "refId": "C"
        }
       ],
       "title": "GPU memory",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Allocatable CPU of its nodes. What of that its pods have been given.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "none"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 8,
        "y": 22
       },
       "id": 15,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_cpu_allocated_cores:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "allocated",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_cpu_cores:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "all",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "CPU",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Allocatable memory of its nodes. What of that its pods have been given.",
       "fieldConfig": {
        "defaults": {
         "color": {
          "mode": "palette-classic"
         },
         "custom": {
          "axisLabel": "",
          "axisPlacement": "auto",
          "axisSoftMin": 0,
          "barAlignment": 0,
          "drawStyle": "line",
          "fillOpacity": 0,
          "gradientMode": "none",
          "hideFrom": {
           "legend": false,
           "tooltip": false,
           "viz": false
          },
          "lineInterpolation": "linear",
          "lineWidth": 1,
          "pointSize": 5,
          "scaleDistribution": {
           "log": 2,
           "type": "linear"
          },
          "showPoints": "auto",
          "spanNulls": false,
          "stacking": {
           "group": "A",
           "mode": "none"
          },
          "thresholdsStyle": {
           "mode": "off"
          }
         },
         "links": [],
         "mappings": [],
         "noValue": "no data",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "bytes"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byFrameRefID",
           "options": "B"
          },
          "properties": [
           {
            "id": "custom.lineStyle",
            "value": {
             "dash": [
              10,
              10
             ],
             "fill": "dash"
            }
           },
           {
            "id": "custom.fillOpacity",
            "value": 0
           },
           {
            "id": "custom.stacking",
            "value": {
             "group": "A",
             "mode": "none"
            }
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 8,
        "x": 16,
        "y": 22
       },
       "id": 16,
       "links": [],
       "options": {
        "legend": {
         "calcs": [],
         "displayMode": "list",
         "placement": "bottom",
         "showLegend": true
        },
        "tooltip": {
         "mode": "multi",
         "sort": "desc"
        }
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_host_memory_allocated_bytes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "allocated",
         "range": true,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster) (cluster:gputally_pool_host_memory_bytes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "time_series",
         "instant": false,
         "legendFormat": "all",
         "range": true,
         "refId": "B"
        }
       ],
       "title": "Host memory",
       "transformations": [],
       "transparent": false,
       "type": "timeseries"
      },
      {
       "collapsed": false,
       "gridPos": {
        "h": 1,
        "w": 24,
        "x": 0,
        "y": 30
       },
       "id": 17,
       "panels": [],
       "title": "Its queues and nodes",
       "type": "row"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "From the configuration file. A pool with no price has an empty cell.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Nodes"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Per GPU-hour"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 0,
        "y": 31
       },
       "id": 18,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": []
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "cluster:gputally_pool_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`}",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_nodes:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "sum by (cluster, pool) (cluster:gputally_pool_gpu_price:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        }
       ],
       "title": "What it is",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "pool",
            "display_name",
            "scheduler",
            "workspace",
            "sharing",
            "Value #B",
            "Value #C"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #B": 5,
           "Value #C": 6,
           "display_name": 1,
           "pool": 0,
           "scheduler": 2,
           "sharing": 4,
           "workspace": 3
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "Each queue's figures cover all its pools. Never add across schedulers.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Guarantee"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Allocated"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Waiting"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "queue"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Queues",
              "url": "/d/gputally-queues?${datasource:queryparam}&${cluster:queryparam}&var-scheduler=${__data.fields.scheduler:percentencode}&var-queue=${__data.fields.queue:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 12,
        "x": 12,
        "y": 31
       },
       "id": 19,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": true,
          "displayName": "Allocated"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, scheduler, queue) (cluster:gputally_queue_guaranteed_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, scheduler, queue) (cluster:gputally_queue_pool_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, scheduler, queue) (cluster:gputally_queue_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, scheduler, queue) (cluster:gputally_queue_pool_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, scheduler, queue) (cluster:gputally_queue_waiting_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, scheduler, queue) (cluster:gputally_queue_pool_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        }
       ],
       "title": "Queues that can use it",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "scheduler",
            "queue",
            "Value #A",
            "Value #B",
            "Value #C"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 2,
           "Value #B": 3,
           "Value #C": 4,
           "queue": 1,
           "scheduler": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      },
      {
       "datasource": {
        "type": "prometheus",
        "uid": "${datasource}"
       },
       "description": "At most 200. Those that are silent or short of cards are taken first.",
       "fieldConfig": {
        "defaults": {
         "custom": {
          "align": "auto",
          "filterable": true
         },
         "links": [],
         "mappings": [],
         "noValue": "-",
         "thresholds": {
          "mode": "absolute",
          "steps": [
           {
            "color": "text",
            "value": null
           }
          ]
         },
         "unit": "string"
        },
        "overrides": [
         {
          "matcher": {
           "id": "byName",
           "options": "Value #A"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Reporting"
           },
           {
            "id": "unit",
            "value": "none"
           },
           {
            "id": "custom.cellOptions",
            "value": {
             "type": "color-text"
            }
           },
           {
            "id": "color",
            "value": {
             "fixedColor": "text",
             "mode": "fixed"
            }
           },
           {
            "id": "mappings",
            "value": [
             {
              "options": {
               "0": {
                "color": "#D5381E",
                "text": "no"
               },
               "1": {
                "color": "#009E73",
                "text": "yes"
               }
              },
              "type": "value"
             }
            ]
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #B"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Cards"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #C"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Advertised"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #D"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Allocatable"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "Value #E"
          },
          "properties": [
           {
            "id": "displayName",
            "value": "Withheld"
           },
           {
            "id": "unit",
            "value": "none"
           }
          ]
         },
         {
          "matcher": {
           "id": "byName",
           "options": "node"
          },
          "properties": [
           {
            "id": "links",
            "value": [
             {
              "title": "Node and card",
              "url": "/d/gputally-node?${datasource:queryparam}&${cluster:queryparam}&var-node=${__data.fields.node:percentencode}&${__url_time_range}"
             }
            ]
           }
          ]
         }
        ]
       },
       "gridPos": {
        "h": 8,
        "w": 24,
        "x": 0,
        "y": 39
       },
       "id": 20,
       "links": [],
       "options": {
        "showHeader": true,
        "sortBy": [
         {
          "desc": false,
          "displayName": "Reporting"
         }
        ]
       },
       "pluginVersion": "10.0.0",
       "targets": [
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (topk by (cluster) (200, ((sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`}) == 0) + Inf or (sum by (cluster, node) (cluster:gputally_node_physical_gpus:chosen{cluster=~`${cluster:regex}`}) - sum by (cluster, node) (cluster:gputally_node_allocatable_gpus:chosen{cluster=~`${cluster:regex}`}) > 0) or -sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "A"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, node) (cluster:gputally_node_physical_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (topk by (cluster) (200, ((sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`}) == 0) + Inf or (sum by (cluster, node) (cluster:gputally_node_physical_gpus:chosen{cluster=~`${cluster:regex}`}) - sum by (cluster, node) (cluster:gputally_node_allocatable_gpus:chosen{cluster=~`${cluster:regex}`}) > 0) or -sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "B"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, node) (cluster:gputally_node_advertised_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (topk by (cluster) (200, ((sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`}) == 0) + Inf or (sum by (cluster, node) (cluster:gputally_node_physical_gpus:chosen{cluster=~`${cluster:regex}`}) - sum by (cluster, node) (cluster:gputally_node_allocatable_gpus:chosen{cluster=~`${cluster:regex}`}) > 0) or -sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "C"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, node) (cluster:gputally_node_allocatable_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (topk by (cluster) (200, ((sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`}) == 0) + Inf or (sum by (cluster, node) (cluster:gputally_node_physical_gpus:chosen{cluster=~`${cluster:regex}`}) - sum by (cluster, node) (cluster:gputally_node_allocatable_gpus:chosen{cluster=~`${cluster:regex}`}) > 0) or -sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "D"
        },
        {
         "datasource": {
          "type": "prometheus",
          "uid": "${datasource}"
         },
         "expr": "(sum by (cluster, node) (cluster:gputally_node_withheld_gpus:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (topk by (cluster) (200, ((sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`}) == 0) + Inf or (sum by (cluster, node) (cluster:gputally_node_physical_gpus:chosen{cluster=~`${cluster:regex}`}) - sum by (cluster, node) (cluster:gputally_node_allocatable_gpus:chosen{cluster=~`${cluster:regex}`}) > 0) or -sum by (cluster, node) (cluster:gputally_node_exporter_up:chosen{cluster=~`${cluster:regex}`})) and on (cluster, node) (cluster:gputally_node_info:chosen{cluster=~`${cluster:regex}`, pool=~`${pool:regex}`})))",
         "format": "table",
         "instant": true,
         "legendFormat": "",
         "range": false,
         "refId": "E"
        }
       ],
       "title": "Nodes",
       "transformations": [
        {
         "id": "merge",
         "options": {}
        },
        {
         "id": "filterFieldsByName",
         "options": {
          "include": {
           "names": [
            "node",
            "Value #A",
            "Value #B",
            "Value #C",
            "Value #D",
            "Value #E"
           ]
          }
         }
        },
        {
         "id": "organize",
         "options": {
          "indexByName": {
           "Value #A": 1,
           "Value #B": 2,
           "Value #C": 3,
           "Value #D": 4,
           "Value #E": 5,
           "node": 0
          }
         }
        }
       ],
       "transparent": false,
       "type": "table"
      }
     ],
     "refresh": "1m",
     "schemaVersion": 39,
     "tags": [
      "gputally"
     ],
     "templating": {
      "list": [
       {
        "hide": 0,
        "includeAll": false,
        "label": "Data source",
        "multi": false,
        "name": "datasource",
        "options": [],
        "query": "prometheus",
        "refresh": 1,
        "sort": 1,
        "type": "datasource"
       },
       {
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Cluster",
        "multi": false,
        "name": "cluster",
        "options": [],
        "query": "label_values(gputally_build_info, cluster)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       },
       {
        "datasource": {
         "type": "prometheus",
         "uid": "${datasource}"
        },
        "hide": 0,
        "includeAll": false,
        "label": "Pool",
        "multi": false,
        "name": "pool",
        "options": [],
        "query": "label_values(cluster:gputally_pool_nodes:chosen{cluster=~`${cluster:regex}`}, pool)",
        "refresh": 2,
        "regex": "/^[^`]*$/",
        "sort": 3,
        "type": "query"
       }
      ]
     },
     "time": {
      "from": "now-6h",
      "to": "now"
     },
     "timezone": "browser",
     "title": "gputally / Pool",
     "uid": "gputally-pool",
     "version": 0
    }
